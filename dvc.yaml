stages:
  global_optimisation:
    cmd: python -m compendium global_optimisation --profile full --output .
    params: [full.global_optimisation]
    deps:
      - notebooks/global_optimisation.ipynb
      - data/published/cox_table_5_2.csv
      - data/published/cox_table_5_2_scaling.csv
      - lib/compendium
      - lib/evostructure/_jit.py
      - lib/evostructure/objective
      - lib/evostructure/problems
      - lib/evostructure/grammar
      - lib/evostructure/search/optimize.py
      - lib/evostructure/search/discrete
    outs:
      - reports/global_optimisation.ipynb: {cache: false}
      - figures/global_optimisation: {cache: false}
      - data/claims/global_optimisation.csv: {cache: false}
      - data/reproduced/cox_table_5_2.csv: {cache: false}
      - data/reproduced/cox_table_5_2_scaling.csv: {cache: false}
      - data/reproduced/cox_bisection.csv: {cache: false}

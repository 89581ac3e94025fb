stages:
  css_inference:
    cmd: python -m compendium css_inference --profile full --output .
    params: [full.css_inference]
    deps:
      - notebooks/css_inference.ipynb
      - lib/compendium
      - lib/evostructure/_jit.py
      - lib/evostructure/objective
      - lib/evostructure/problems
      - lib/evostructure/grammar
      - lib/evostructure/analysis/walsh.py
      - lib/evostructure/analysis/composition.py
      - lib/evostructure/plots/grammar.py
      - lib/evostructure/plots/hasse.py
    outs:
      - reports/css_inference.ipynb: {cache: false}
      - figures/css_inference: {cache: false}
      - data/claims/css_inference.csv: {cache: false}
      - data/reproduced/cox_css_inference.csv: {cache: false}
      - data/reproduced/cox_figure_4_8.csv: {cache: false}
  mutant_spectra:
    cmd: python -m compendium mutant_spectra --profile full --output .
    params: [full.mutant_spectra]
    deps:
      - notebooks/mutant_spectra.ipynb
      - data/published/cox_table_5_1.csv
      - lib/compendium
      - lib/evostructure/_jit.py
      - lib/evostructure/objective
      - lib/evostructure/problems
      - lib/evostructure/grammar
      - lib/evostructure/search/moves/climbing.py
      - lib/evostructure/search/moves/linkage_tree.py
      - lib/evostructure/search/moves/mixing.py
    outs:
      - reports/mutant_spectra.ipynb: {cache: false}
      - figures/mutant_spectra: {cache: false}
      - data/claims/mutant_spectra.csv: {cache: false}
      - data/reproduced/cox_table_5_1.csv: {cache: false}
      - data/reproduced/cox_mutant_spectra.csv: {cache: false}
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
      - lib/evostructure/search/cox/sizing.py
      - lib/evostructure/search/discrete
    outs:
      - reports/global_optimisation.ipynb: {cache: false}
      - figures/global_optimisation: {cache: false}
      - data/claims/global_optimisation.csv: {cache: false}
      - data/reproduced/cox_table_5_2.csv: {cache: false}
      - data/reproduced/cox_table_5_2_scaling.csv: {cache: false}
      - data/reproduced/cox_bisection.csv: {cache: false}
  pmic_dtp:
    cmd: python -m compendium pmic_dtp --profile full --output .
    params: [full.pmic_dtp]
    deps:
      - notebooks/pmic_dtp.ipynb
      - data/published/cox_table_6_1.csv
      - lib/compendium
      - lib/evostructure/_jit.py
      - lib/evostructure/objective
      - lib/evostructure/problems
      - lib/evostructure/grammar
      - lib/evostructure/search/moves/climbing.py
    outs:
      - reports/pmic_dtp.ipynb: {cache: false}
      - figures/pmic_dtp: {cache: false}
      - data/claims/pmic_dtp.csv: {cache: false}
      - data/reproduced/cox_table_6_1.csv: {cache: false}
      - data/reproduced/cox_figure_6_2.csv: {cache: false}
      - data/reproduced/cox_figure_6_4.csv: {cache: false}
  sa_linc_r:
    cmd: python -m compendium sa_linc_r --profile full --output .
    params: [full.sa_linc_r]
    deps:
      - notebooks/sa_linc_r.ipynb
      - data/published/oliwa_tables_8_6_to_8_20.csv
      - lib/compendium
      - lib/evostructure/_jit.py
      - lib/evostructure/_lanes.py
      - lib/evostructure/objective
      - lib/evostructure/problems/composite.py
      - lib/evostructure/surrogates
      - lib/evostructure/analysis/linkage.py
      - lib/evostructure/analysis/neighbourhoods.py
      - lib/evostructure/learning/table/samples.py
      - lib/evostructure/learning/structure.py
      - lib/evostructure/learning/table/reading.py
      - lib/evostructure/analysis/sensitivity.py
      - lib/evostructure/analysis/surrogate_linkage.py
      - lib/evostructure/search/oliwa/genetic.py
    outs:
      - reports/sa_linc_r.ipynb: {cache: false}
      - figures/sa_linc_r: {cache: false}
      - data/claims/sa_linc_r.csv: {cache: false}
      - data/reproduced/oliwa_tables_8_6_to_8_20.csv: {cache: false}
      - data/reproduced/oliwa_linkage_probabilities.csv: {cache: false}
      - data/reproduced/oliwa_linkage_variants.csv: {cache: false}
  sensitivity:
    cmd: python -m compendium sensitivity --profile full --output .
    params: [full.sensitivity]
    deps:
      - notebooks/sensitivity.ipynb
      - data/published/oliwa_tables_8_27_8_28.csv
      - lib/compendium
      - lib/evostructure/_jit.py
      - lib/evostructure/_lanes.py
      - lib/evostructure/objective
      - lib/evostructure/problems/composite.py
      - lib/evostructure/surrogates
      - lib/evostructure/analysis/sensitivity.py
    outs:
      - reports/sensitivity.ipynb: {cache: false}
      - figures/sensitivity: {cache: false}
      - data/claims/sensitivity.csv: {cache: false}
      - data/reproduced/oliwa_tables_8_27_8_28.csv: {cache: false}
      - data/reproduced/oliwa_sensitivity_ranks.csv: {cache: false}
  sailega:
    cmd: python -m compendium sailega --profile full --output .
    params: [full.sailega]
    deps:
      - notebooks/sailega.ipynb
      - data/published/oliwa_table_8_35.csv
      - lib/compendium
      - lib/evostructure/_jit.py
      - lib/evostructure/_lanes.py
      - lib/evostructure/objective
      - lib/evostructure/problems/composite.py
      - lib/evostructure/surrogates
      - lib/evostructure/analysis/linkage.py
      - lib/evostructure/search/optimize.py
      - lib/evostructure/search/oliwa/crossovers.py
      - lib/evostructure/search/oliwa/genetic.py
      - lib/evostructure/search/oliwa/sailega.py
      - lib/evostructure/search/oliwa/screening.py
    outs:
      - reports/sailega.ipynb: {cache: false}
      - figures/sailega: {cache: false}
      - data/claims/sailega.csv: {cache: false}
      - data/reproduced/oliwa_table_8_35.csv: {cache: false}
      - data/reproduced/oliwa_sailega_variants.csv: {cache: false}
  conjectures:
    cmd: python -m compendium conjectures --profile full --output .
    params: [full.conjectures]
    deps:
      - notebooks/conjectures.ipynb
      - lib/compendium
      - lib/evostructure/_jit.py
      - lib/evostructure/objective
      - lib/evostructure/problems
      - lib/evostructure/grammar
      - lib/evostructure/search/optimize.py
      - lib/evostructure/search/discrete
    outs:
      - reports/conjectures.ipynb: {cache: false}
      - figures/conjectures: {cache: false}
      - data/reproduced/cox_conjectures.csv: {cache: false}
      - data/reproduced/cox_online_inference.csv: {cache: false}
      - data/reproduced/cox_digits.csv: {cache: false}
      - data/reproduced/cox_repair.csv: {cache: false}
      - data/reproduced/cox_courier.csv: {cache: false}
  ovlb:
    cmd: python -m compendium ovlb --profile full --output .
    params: [full.ovlb]
    deps:
      - notebooks/ovlb.ipynb
      - data/published/oliwa_table_7_3.csv
      - lib/compendium
      - lib/evostructure/_jit.py
      - lib/evostructure/_lanes.py
      - lib/evostructure/objective
      - lib/evostructure/problems
      - lib/evostructure/surrogates
      - lib/evostructure/analysis
      - lib/evostructure/search/optimize.py
      - lib/evostructure/search/real
    outs:
      - reports/ovlb.ipynb: {cache: false}
      - figures/ovlb: {cache: false}
      - data/claims/ovlb.csv: {cache: false}
      - data/reproduced/oliwa_table_7_3.csv: {cache: false}
      - data/reproduced/ovlb_results.csv: {cache: false}
      - data/reproduced/ovlb_wilcoxon.csv: {cache: false}
      - data/reproduced/ovlb_ranks.csv: {cache: false}
  scorecard:
    cmd: python -m compendium scorecard --profile full --output .
    params: [full.scorecard]
    deps:
      - notebooks/scorecard.ipynb
      - data/claims
      - data/published
      - lib/compendium
    outs:
      - reports/scorecard.ipynb: {cache: false}
      - figures/scorecard: {cache: false}
      - data/scorecard.csv: {cache: false}
      - data/scorecard.md: {cache: false}
    metrics:
      - data/scorecard.json: {cache: false}

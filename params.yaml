# Notebook parameters by profile. `full` is the published scale, which DVC runs. `quick` keeps each
# notebook's small defaults. The scorecard comes last.
full:
  schema_grammar:
    populations: 200
  css_inference:
    instances: 1000
  mutant_spectra:
    instances: 500
  global_optimisation:
    runs: 400
    largest: 729
    largest_bisected: 729
    variant_runs: 50
    control_budget: 3000000
  pmic_dtp:
    baselines: 10000
    pmic_instances: 400
    dtp_instances: 1000
  limd:
    runs: 50
  neighbourhoods: {}
  sa_linc_r:
    runs: 50
  sensitivity:
    runs: 50
  sailega:
    runs: 50
    extra_runs: 20
    generations: 50
  conjectures:
    instances: 40
    doublings: 5
    splits: 20
    cities: 50
    budget: 1000000
    maps: 10
  ovlb: {}
  ovlb_ranking:
    groups: 4
    budget: 8000
    runs: 6
  scorecard:
    complete: true

quick:
  schema_grammar: {}
  css_inference: {}
  mutant_spectra: {}
  global_optimisation: {}
  pmic_dtp: {}
  limd: {}
  neighbourhoods: {}
  sa_linc_r: {}
  sensitivity: {}
  sailega: {}
  conjectures: {}
  ovlb: {}
  ovlb_ranking: {}
  scorecard: {}

# Oliwa's protocol for OVLB, for a cluster: add `-p scheduler tcp://HOST:8786`.
protocol:
  ovlb_ranking:
    groups: 10
    budget: 3000000
    runs: 50

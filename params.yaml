# Notebook parameters by profile. `full` is the published scale, which DVC runs. `quick` keeps each
# notebook's small defaults. Notebooks run in the order given.
full:
  css_inference:
    instances: 1000
  mutant_spectra:
    instances: 500
  global_optimisation:
    runs: 400
    largest: 729
    largest_bisected: 729
  pmic_dtp:
    baselines: 10000
    pmic_instances: 400
    dtp_instances: 1000
  scorecard:
    complete: true

quick:
  css_inference: {}
  mutant_spectra: {}
  global_optimisation: {}
  pmic_dtp: {}
  scorecard: {}

# Notebook parameters by profile. `full` is the published scale, which DVC runs. `quick` keeps each
# notebook's small defaults. Notebooks run in the order given.
full:
  global_optimisation:
    runs: 400
    largest: 729
    largest_bisected: 729

quick:
  global_optimisation: {}

# conda env create -f environment.yml && conda activate evostructure
# The versions float here. For the exact ones of the published results, use `make`.
name: evostructure
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - git
  - make
  # the library
  - joblib>=1.4
  - lazy-loader>=0.4
  - llvmlite>=0.44
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2
  - platformdirs>=4.0
  - scikit-learn>=1.6
  - scipy>=1.15
  - seaborn-base>=0.13
  - tqdm>=4.66
  # the compendium
  - distributed
  - dvc
  - ipykernel
  - ipywidgets
  - jupyterlab
  - nbformat
  - papermill
  - pyyaml
  - threadpoolctl
  # the tests
  - hypothesis
  - mypy
  - nbval
  - pytest
  - pytest-xdist
  - ruff
  - types-pyyaml
  - pip:
      - cma>=4.3
      - gomea
      - import-linter
      - ioh
      - pymatching>=2.2.2
      - -e .

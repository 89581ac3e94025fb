# conda env create -f environment.yml && conda activate evostructure
# The versions float here. For the exact ones of the published results, use `make`.
name: evostructure
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - git
  - make
  - pip
  # conda's builds of the numerical libraries. pyproject.toml has their bounds, and pip adds the rest.
  - matplotlib-base
  - numba
  - numpy
  - pandas
  - scikit-learn
  - scipy
  - pip:
      - -e .[book,compendium,dask,test]

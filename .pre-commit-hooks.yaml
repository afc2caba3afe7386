- id: proofcheck
  name: proofcheck
  description: Check the derivations in claims files and notes
  entry: proofcheck check --format lines
  language: python
  files: (?i)\.(claims|tex|ltx|latex|md|markdown|qmd|rmd|myst|ipynb)$
  require_serial: true  # it spreads its own work over the cores

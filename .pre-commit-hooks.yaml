- id: proofcheck
  name: proofcheck
  description: Check the derivations in claims files and notes
  entry: proofcheck check --format lines
  language: python
  files: \.(claims|tex|md|qmd|ipynb)$
  require_serial: true  # it spreads its own work over the cores

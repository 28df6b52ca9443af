- id: derive
  name: derive
  description: Check the mathematical derivations in notes
  entry: derive check
  language: python
  files: (?i)\.(md|markdown|qmd|rmd|ipynb|tex)$
  require_serial: true

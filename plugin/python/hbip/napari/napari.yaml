name: hbip
display_name: hbip
contributions:
  commands:
    - id: hbip.panel
      title: Restore an image
      python_name: hbip.napari:Panel
  widgets:
    - command: hbip.panel
      display_name: Restore an image

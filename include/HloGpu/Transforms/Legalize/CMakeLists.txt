add_hlogpu_passes(Legalize)

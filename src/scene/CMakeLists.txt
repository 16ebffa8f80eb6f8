target_sources(voxmarch_objects PRIVATE
    auto_transfer.c
    camera.c
    clip.c
    color.c
    color_space.c
    framing.c
    histogram.c
    paraview.c
    scene.c
    settings.c
    transfer.c
    transfer_text.c
    values.c)

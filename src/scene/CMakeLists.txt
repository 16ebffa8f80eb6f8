target_sources(voxmarch_objects PRIVATE
    auto_range.c
    auto_transfer.c
    camera.c
    framing.c
    histogram.c
    looks.c
    scene.c
    scene_file.c
    scene_json.c)

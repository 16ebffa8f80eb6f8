target_sources(voxmarch_objects PRIVATE
    affine.c
    buffer.c
    input.c
    json.c
    output.c
    pool.c
    report.c
    text.c
    version.c)

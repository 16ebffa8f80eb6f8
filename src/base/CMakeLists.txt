target_sources(voxmarch_objects PRIVATE
    affine.c
    buffer.c
    c_locale.c
    input.c
    json.c
    output.c
    pool.c
    printable.c
    report.c
    text.c
    version.c)

target_sources(voxmarch_objects PRIVATE
    formats.c
    gzip.c
    pending.c
    raw.c
    raw_name.c)

target_sources(voxmarch_objects PRIVATE
    array.c
    data_files.c
    decode.c
    decompress.c
    source.c
    stream.c
    text_header.c)

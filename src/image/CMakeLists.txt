target_sources(voxmarch_objects PRIVATE
    image.c
    png.c
    png_chunk.c
    png_scene.c)

target_sources(voxmarch_objects PRIVATE
    colors.c creation.c labels.c levels.c recognition.c reduce.c statistics.c survey.c volume.c)

target_sources(voxmarch_objects PRIVATE creation.c labels.c levels.c reduce.c statistics.c survey.c volume.c)
add_subdirectory(../dataset ../dataset)

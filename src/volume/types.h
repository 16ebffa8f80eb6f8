#include "dataset/voxels.h"

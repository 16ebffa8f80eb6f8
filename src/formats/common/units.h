#include "dataset/geometry.h"

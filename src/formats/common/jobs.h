#include "dataset/jobs.h"

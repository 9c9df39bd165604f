// Comes before every Ascend C source, precompiled. It is the same for every chip: what a chip
// lacks is a finding with a line, not a compiler error. Constants that differ are in chip.h.
#ifndef ASCEND_SIM_PRELUDE_H
#define ASCEND_SIM_PRELUDE_H

// What programs usually include: parsing these again would take longer than the rest of a build.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <limits>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "language.h"

// One line a family, each on its own so that they can change independently.
#include "basic/system.h"

#include "basic/std.h"

#include "basic/tensors.h"

#include "basic/scalar.h"

#include "basic/tensor_lists.h"

#include "basic/sync.h"

#include "basic/queues.h"

#include "basic/copy.h"

#include "basic/cube.h"
#include "basic/cube_convolution.h"
#include "basic/cube_fixpipe.h"
#include "c_api/cube.h"
#include "tensor_api/later_spelling.h"

#include "basic/cross_core.h"

#include "basic/vector.h"

#include "basic/debug.h"

#include "high_level/matmul.h"

#include "high_level/vector.h"

#include "c_api/system.h"

#include "c_api/copy.h"

#include "c_api/vector.h"

#include "simt/conversions.h"
#include "simt/warps.h"

#include "registers/basic.h"
#include "registers/basic_memory.h"
#include "registers/c_api.h"

#endif

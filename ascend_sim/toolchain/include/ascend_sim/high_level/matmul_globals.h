// Global only with Matmul's own headers: programs without them define this name themselves.
#pragma once

using AscendC::CubeFormat;

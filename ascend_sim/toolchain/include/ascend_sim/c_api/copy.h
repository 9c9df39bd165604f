// The C API's copies between GM and UB.
#pragma once

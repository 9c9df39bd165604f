// The C API's vector instructions on pointers into UB.
#pragma once

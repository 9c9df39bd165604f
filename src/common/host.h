// Host code that the sample projects share. src/add_pointers spells out the same calls one by one.
#pragma once

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <random>
#include <vector>

#include "acl/acl.h"

#define CHECK(call) host::check((call), #call)

namespace host {

inline void check(aclError status, const char* call)
{
    if (status != ACL_SUCCESS) {
        std::cerr << call << " failed with error " << status << std::endl;
        std::exit(1);
    }
}

// Device 0 and one stream. Declare it before any Array, so that it outlives them.
struct Device {
    aclrtStream stream = nullptr;

    Device()
    {
        CHECK(aclInit(nullptr));
        CHECK(aclrtSetDevice(0));
        CHECK(aclrtCreateStream(&stream));
    }
    Device(const Device&) = delete;
    ~Device()
    {
        CHECK(aclrtDestroyStream(stream));
        CHECK(aclrtResetDevice(0));
        CHECK(aclFinalize());
    }
};

// An array in global memory.
template <class T>
struct Array {
    T* data = nullptr;
    size_t bytes;

    explicit Array(size_t count) : bytes(count * sizeof(T))
    {
        CHECK(aclrtMalloc(reinterpret_cast<void**>(&data), bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    }
    explicit Array(const std::vector<T>& values) : Array(values.size())
    {
        CHECK(aclrtMemcpy(data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    }
    Array(const Array&) = delete;
    ~Array() { CHECK(aclrtFree(data)); }

    // Synchronise the stream first: this copy waits for no kernel.
    std::vector<T> read() const
    {
        std::vector<T> values(bytes / sizeof(T));
        CHECK(aclrtMemcpy(values.data(), bytes, data, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
        return values;
    }
};

inline std::vector<float> random_floats(size_t count, unsigned seed)
{
    std::mt19937 generator(seed);
    std::uniform_real_distribution<float> uniform(-1.0f, 1.0f);
    std::vector<float> values(count);
    for (float& value : values) value = uniform(generator);
    return values;
}

// Compares got[i] with expected(i), prints the verdict, and returns an exit status.
template <class T, class Expected>
int report(const std::vector<T>& got, Expected expected, double tolerance = 1e-6)
{
    for (size_t i = 0; i < got.size(); ++i) {
        double value = static_cast<double>(got[i]), wanted = static_cast<double>(expected(i));
        if (!(std::fabs(value - wanted) <= tolerance * (1 + std::fabs(wanted)))) {
            std::cout << "FAILED: element " << i << " is " << value << ", not " << wanted << std::endl;
            return 1;
        }
    }
    std::cout << "PASSED: all " << got.size() << " elements are right" << std::endl;
    return 0;
}

}  // namespace host

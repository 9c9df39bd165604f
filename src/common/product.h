// Inputs and a reference for the projects that multiply matrices.
#pragma once

#include "host.h"

namespace host {

// Whole numbers from -4 to 4. They are exact in half, and their sums of products are exact in float.
template <class T>
std::vector<T> small_integers(size_t count, unsigned seed)
{
    std::mt19937 generator(seed);
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<float>(generator() % 9) - 4;
    return values;
}

// a is m x k, and b is k x n.
template <class T>
std::vector<float> product(const std::vector<T>& a, const std::vector<T>& b, size_t m, size_t k, size_t n)
{
    std::vector<float> right(b.size()), c(m * n);
    for (size_t i = 0; i < b.size(); ++i) right[i] = static_cast<float>(b[i]);
    for (size_t row = 0; row < m; ++row) {
        for (size_t i = 0; i < k; ++i) {
            float left = static_cast<float>(a[row * k + i]);
            for (size_t column = 0; column < n; ++column) c[row * n + column] += left * right[i * n + column];
        }
    }
    return c;
}

}  // namespace host

// Something to do later, such as signalling another core. It points to a function object, which must outlive it.
#pragma once

#include "catlass/catlass.hpp"

namespace Catlass {

struct Callback {
    void* object = nullptr;
    void (*call)(void*) = nullptr;

    CATLASS_DEVICE void operator()() const
    {
        if (call) call(object);
    }
};

template <class Function>
CATLASS_DEVICE void CallThrough(void* object)
{
    (*static_cast<Function*>(object))();
}

template <class Function>
CATLASS_DEVICE Callback MakeCallback(Function* function)
{
    return {function, &CallThrough<Function>};
}

}  // namespace Catlass

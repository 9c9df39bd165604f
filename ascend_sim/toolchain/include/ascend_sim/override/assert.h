// In place of the C library's: Ascend C's `assert` also takes a format and values.
#undef assert
#ifdef NDEBUG
#define assert(...) (static_cast<void>(0))
#else
#define assert(condition, ...) ((condition) ? static_cast<void>(0) : ascend_sim_assertion_failed(#condition, ##__VA_ARGS__))
#endif

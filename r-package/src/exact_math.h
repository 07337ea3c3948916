// Equivalent to -ffp-contract=off in core/CMakeLists.txt; R does not allow that flag. Makevars
// includes this header first, because GCC does not inline functions declared under other options.
#pragma once

#ifdef __clang__
#pragma clang fp contract(off)
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
#endif

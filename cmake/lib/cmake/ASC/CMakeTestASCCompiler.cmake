# The compiler is Belay's own, and each build would pay for a trial of it.
set(CMAKE_ASC_COMPILER_WORKS 1 CACHE INTERNAL "")

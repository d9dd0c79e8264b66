from libc.stdint cimport int64_t

cdef extern from *:
    """
    #if defined(__GNUC__) || defined(__clang__)
    #define TICKWIRE_HINTS 1
    #define TICKWIRE_PREFETCH(at) __builtin_prefetch((const void *)(at))
    #elif defined(_M_X64)
    #include <xmmintrin.h>
    #define TICKWIRE_HINTS 1
    #define TICKWIRE_PREFETCH(at) _mm_prefetch((const char *)(at), _MM_HINT_T0)
    #else
    #define TICKWIRE_HINTS 0
    #define TICKWIRE_PREFETCH(at) ((void)0)
    #endif

    #define tickwire_hints() TICKWIRE_HINTS
    #define tickwire_address(thing) ((int64_t)(uintptr_t)(thing))

    static inline int64_t tickwire_size(PyObject *thing) {
        Py_ssize_t items = PyTuple_Check(thing) ? PyTuple_GET_SIZE(thing) : 0;
        return Py_TYPE(thing)->tp_basicsize + items * sizeof(PyObject *);
    }

    static inline int64_t tickwire_contents(PyObject *thing) {
        if (PyList_CheckExact(thing)) return tickwire_address(PySequence_Fast_ITEMS(thing));
        if (PyByteArray_CheckExact(thing)) return tickwire_address(PyByteArray_AS_STRING(thing));
        return 0;
    }

    static inline int64_t tickwire_item(PyObject *thing, Py_ssize_t place) {
        int has = (PyTuple_Check(thing) || PyList_Check(thing)) && place >= 0 && place < Py_SIZE(thing);
        return has ? tickwire_address(PySequence_Fast_GET_ITEM(thing, place)) : 0;
    }

    static inline void tickwire_fetch(int64_t start, int64_t count) {
        for (int64_t at = start & -64; at < start + count; at += 64) TICKWIRE_PREFETCH((uintptr_t)at);
    }

    static inline void tickwire_fetch_items(PyObject *list, int64_t count) {
        Py_ssize_t items = PyList_CheckExact(list) ? PyList_GET_SIZE(list) : 0;
        for (Py_ssize_t place = 0; place < items && place < 256; place++)
            tickwire_fetch(tickwire_address(PyList_GET_ITEM(list, place)), count);
    }
    """
    bint hints "tickwire_hints" ()
    int64_t address "tickwire_address" (object thing)
    int64_t size "tickwire_size" (object thing)
    int64_t contents "tickwire_contents" (object thing)
    void fetch "tickwire_fetch" (int64_t start, int64_t count)
    int64_t item "tickwire_item" (object thing, Py_ssize_t place)
    void fetch_items "tickwire_fetch_items" (object things, int64_t count)

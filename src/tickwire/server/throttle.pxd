cimport cython

cdef double SMALLEST, FIRST, PERIOD, QUEUE, HEAVY_LOSS, BASE_LIFE, INF


@cython.final
cdef class Throttle:
    cdef readonly double allowance, rtt, peak, loss
    cdef public bint wanted_more
    cdef double _interval, _jitter, _last, _base, _next_base, _fastest, _previous
    cdef double _base_from, _period_from
    cdef int _calm, _stuck, _delivered, _acked, _lost

    cpdef delivered(self, int size, double age)
    cpdef lost(self)
    cpdef measure(self, double rtt, double now)
    @cython.locals(queued=bint, lossy=bint, growth=double)
    cdef _decide(self, double now)
    cdef _rebase(self, double now)
    cdef _back_off(self, double carried)

cimport cython
from libc.stdint cimport int64_t

from tickwire.model.layout cimport Layout
from tickwire.wire cimport snapshot, track
from tickwire.wire.bits cimport Writer
from tickwire.wire.delta cimport Baseline
from tickwire.wire.track cimport Sample, Track


cdef int CHUNK


@cython.final
cdef class Code:
    cdef readonly int size
    cdef int64_t base, prior, number
    cdef Code following
    cdef bytes data

    cdef int write(self, Writer writer) except -1


@cython.final
cdef class Source:
    cdef readonly Layout layout
    cdef readonly tuple cells
    cdef readonly int64_t changed
    cdef readonly dict watchers
    cdef public bint asleep
    cdef int64_t _rest_after, _woke
    cdef Sample _sample

    @cython.locals(pair=Pair)
    cpdef bint update(self, tuple cells, int64_t tick) except -1
    cpdef Sample sample(self, int64_t tick)


cdef class Pair(Track):
    cdef public bint shown, known, active, sent
    cdef public int64_t base_tick
    cdef int64_t _prior_tick
    cdef readonly Source source
    cdef readonly Sample base, prior
    cdef readonly Code code
    cdef public double priority
    cdef public int64_t filed, since, mark, seen
    cdef readonly object entity
    cdef list _woken

    cdef bind(self, Source source, object entity, list woken)
    cdef turn(self, bint shown, int64_t since)
    cdef wake(self)
    cdef bint settled(self) noexcept
    cdef void accept(self, Sample sample) noexcept
    @cython.locals(sample=Sample, code=Code, known=Code)
    cdef Sample prepare(self, int64_t tick, Writer writer, Baseline base)
    cdef Sample _prepare_turn(self, int64_t tick, Writer writer, Baseline base)


@cython.locals(code=Code)
cdef Code _encoded(Writer writer)

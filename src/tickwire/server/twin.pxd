cimport cython
from libc.stdint cimport int64_t

from tickwire.server.source cimport Pair
from tickwire.view.replica cimport Replica
from tickwire.wire.track cimport Sample, Track

cdef int KEEP_BEFORE
cdef double NEVER_LATE
cdef list _NOTHING


@cython.final
cdef class Sent:
    cdef readonly int64_t tick
    cdef readonly double time, first_use
    cdef readonly object doors
    cdef public int size
    cdef readonly bint plain
    cdef readonly list pairs, samples
    cdef public list sizes

    cdef begin(self, list pairs)
    cdef int note(self, Sample sample, int size) except -1


cdef class Twin(Replica):
    cdef bint stirred, _behind
    cdef int64_t keep_from
    cdef list _accepted
    cdef Sent _last, _before

    @cython.locals(last=Sent, before=Sent)
    cdef bint steady(self, list pairs) noexcept
    @cython.locals(log=list)
    cpdef accept(self, Sent sent, double first_use)
    @cython.locals(place=Py_ssize_t, pair=Pair, sample=Sample)
    cdef _accept_each(self, Sent sent)
    @cython.locals(place=Py_ssize_t, pair=Pair)
    cdef catch_up(self)
    @cython.locals(pair=Pair, oldest=int64_t, sample=Sample, place=Py_ssize_t, sent=Sent)
    cpdef complete(self, Track track)


@cython.locals(place=Py_ssize_t)
cdef Py_ssize_t _place(list pairs, Pair pair) except -1

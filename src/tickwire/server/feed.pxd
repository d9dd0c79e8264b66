cimport cython
from libc.stdint cimport int64_t

from tickwire.server.entity cimport Entity
from tickwire.server.source cimport Code, Pair, Source
from tickwire.view.replica cimport Replica
from tickwire.wire cimport bits, snapshot
from tickwire.wire.bits cimport Writer
from tickwire.wire.delta cimport Baseline
from tickwire.wire.track cimport Sample, Track

cdef int MAX_ENTERING, END_BITS, KEEP_BEFORE
cdef double OWN_WEIGHT, AVATAR_WEIGHT, NEVER_LATE
cdef list _NOTHING


@cython.final
cdef class Sent:
    cdef readonly int64_t tick
    cdef readonly double time
    cdef readonly object doors
    cdef public int size
    cdef readonly double first_use
    cdef readonly list pairs, samples


cdef class Feed(Replica):
    cdef object _connection, _waiting, _retired
    cdef readonly int64_t peer
    cdef double _rate
    cdef Writer _scratch
    cdef Baseline _base
    cdef public Entity viewer
    cdef readonly bint limited
    cdef list _active, _woken, _free, _accepted
    cdef bint _stirred
    cdef int64_t _keep_from
    cdef int _slots

    cpdef start(self, object connection, int64_t peer, double rate, Writer scratch)
    @cython.locals(pair=Pair)
    cpdef Pair show(self, Entity entity, int64_t since)
    @cython.locals(source=Source, pair=Pair)
    cdef Pair _subscribe(self, Entity entity)
    cpdef hide(self, Pair pair, int64_t tick)
    @cython.locals(start=int, chosen=list)
    cpdef write(self, Writer writer, Sent sent, int room, int limit, int64_t keep_from)
    @cython.locals(samples=list, pair=Pair, slot=int)
    cdef bint _write(self, Writer writer, Sent sent, list pairs, int end) except -1
    @cython.locals(active=list, pair=Pair, entering=int)
    cdef _refresh(self, int64_t tick)
    cdef _rest(self, Pair pair, int64_t tick)
    cdef _release(self, Pair pair, int64_t keep_from)
    @cython.locals(pair=Pair, chosen=list, used=int, count=int, steps=int)
    cdef list _choose(self, int64_t tick, int room, int limit)
    @cython.locals(entity=Entity, weight=double, distance=double)
    cdef double _weight(self, Pair pair) except -1
    @cython.locals(log=list, previous=int64_t, place=Py_ssize_t, pair=Pair, sample=Sample)
    cpdef accept(self, Sent sent, double first_use)
    @cython.locals(pair=Pair, oldest=int64_t, sample=Sample, place=Py_ssize_t, sent=Sent)
    cpdef complete(self, Track track)


@cython.locals(place=Py_ssize_t)
cdef Py_ssize_t _place(list pairs, Pair pair) except -1
@cython.locals(count=int, pair=Pair)
cdef int _count_owned(list pairs) except -1

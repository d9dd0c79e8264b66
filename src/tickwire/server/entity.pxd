cimport cython
from libc.stdint cimport int64_t

from tickwire.model.field cimport Storage
from tickwire.model.layout cimport Column, Layout
from tickwire.server.source cimport Source
from tickwire.simulation.rig cimport Rig
from tickwire.wire cimport delta, track
from tickwire.wire.track cimport Sample, Track

cdef double NEVER_LATE
cdef int MAX_STATE_BYTES


@cython.final
cdef class Entity:
    cdef readonly double x, y, z, dx, dy, dz, speed, scale
    cdef readonly int64_t owner, born, snapped
    cdef readonly object id
    cdef readonly Storage state
    cdef readonly Source shared, own
    cdef readonly Track history
    cdef public Rig rig
    cdef public bint avatar, alive
    cdef readonly bint located, jumped
    cdef public object cell

    @cython.locals(state=Storage, old=tuple, cells=tuple, platform=int, changed=int64_t)
    cpdef bint gather(self, int64_t tick, object level, double dt, int64_t keep_from) except -1
    @cython.locals(layout=Layout)
    cdef bint _update(self, Source source, tuple cells, int64_t tick) except -1
    @cython.locals(column=Column)
    cdef tuple _riding(self, tuple cells, tuple offset)
    @cython.locals(column=Column, x=double, y=double, z=double)
    cdef _locate(self)
    cpdef double distance_squared(self, double x, double y, double z) noexcept
    cpdef end(self, int64_t tick)

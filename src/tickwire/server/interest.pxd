cimport cython
from libc.stdint cimport int64_t

from tickwire.server.connection cimport Connection
from tickwire.server.entity cimport Entity
from tickwire.server.feed cimport Feed
from tickwire.server.source cimport Pair, Source

cdef double HYSTERESIS
cdef int AXIS_BITS


@cython.final
cdef class Interest:
    cdef object _world, _visible, _sight
    cdef double _radius
    cdef bint _filters
    cdef int _every, _layers
    cdef int64_t _since
    cdef dict _grid, _everywhere
    cdef readonly list connections

    @cython.locals(entity=Entity)
    cpdef connect(self, Connection connection, int64_t tick)
    @cython.locals(connection=Connection)
    cpdef changed(self, Entity entity, int64_t tick)
    @cython.locals(source=Source, connection=Connection)
    cpdef ended(self, Entity entity, int64_t tick)
    cdef _place(self, Entity entity)
    cdef _lift(self, Entity entity)
    @cython.locals(key=int64_t)
    cdef int64_t _cell(self, Entity entity, int dx, int dy, int dz) except -1
    @cython.locals(index=int64_t)
    cdef int64_t _index(self, double value, int step) except -1
    @cython.locals(viewer=Entity, dx=int, dy=int, dz=int, pair=Pair)
    cpdef refresh(self, Connection connection, int64_t tick)
    @cython.locals(entity=Entity)
    cdef _consider_all(self, Connection connection, list entities, int64_t tick)
    @cython.locals(viewer=Entity)
    cdef double _range(self, Connection connection, Entity entity) except -1
    @cython.locals(feed=Feed, pair=Pair, shown=bint, wanted=bint)
    cdef _consider(self, Connection connection, Entity entity, int64_t tick)
    cdef bint _passes(self, Connection connection, Entity entity, Pair pair) except -1

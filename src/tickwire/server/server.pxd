cimport cython
from libc.stdint cimport int64_t

from tickwire cimport _memory
from tickwire.model.field cimport Storage
from tickwire.model.trail cimport Trail
from tickwire.server.connection cimport Connection
from tickwire.server.entity cimport Entity
from tickwire.server.twin cimport Sent
from tickwire.server.interest cimport Interest
from tickwire.server.seat cimport Seat
from tickwire.wire.bits cimport Writer
from tickwire.wire.messages cimport Notice
from tickwire.wire.stream cimport Stream

cdef int BATCH, INPUTS, MAX_PAYLOAD, TIMED
cdef double MAX_BEHIND


cdef class Server:
    cdef readonly object game, schema, settings, world, counters, roster
    cdef readonly list observers
    cdef readonly bint closed
    cdef double _rate, _start
    cdef int64_t _first, _tick, _dropped, _keep_from, _finished_at
    cdef Writer _writer
    cdef object _send
    cdef Interest _interest
    cdef Trail _seat_trail, _entity_trail, _connection_trail
    cdef dict _connections

    cdef double _clock(self, double now) noexcept
    @cython.locals(connection=Connection, clock=double)
    cpdef receive(self, object key, bytes packet, double now)
    @cython.locals(others=list, count=Py_ssize_t, row=int64_t, later=int64_t, place=Py_ssize_t)
    cpdef list receive_all(self, list packets, double now)
    @cython.locals(trail=Trail, row=int64_t, senders=list, seat=Seat)
    cdef list _step_seats(self)
    @cython.locals(seat=Seat, notice=Notice)
    cdef _run_tick(self, double now)
    cdef _read_messages(self, Seat seat)
    @cython.locals(entities=dict, entity=Entity, notice=Notice, stream=Stream, message=bytes)
    cdef _publish(self, list events)
    @cython.locals(entities=dict, changes=list, dt=double, state=Storage, entity=Entity, trail=Trail, row=int64_t)
    cdef list _gather(self)
    @cython.locals(
        connections=list, outbox=list, horizon=int64_t, due=list, row=int64_t, place=Py_ssize_t, trail=Trail,
        connection=Connection, later=Connection, sent=Sent,
    )
    cdef _write_snapshots(self, double now)


@cython.locals(state=Storage)
cdef _fetch_values(list states, Py_ssize_t place)

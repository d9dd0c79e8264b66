from tickwire cimport _shortcuts

cpdef object vector2(double x, double y)
cpdef object vector3(double x, double y, double z)
cpdef object as_vector(object value)

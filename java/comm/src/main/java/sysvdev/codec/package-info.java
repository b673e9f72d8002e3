/**
 * Turns objects and packed data into bytes and back, for packages {@code mpi} and {@code mpjbuf}.
 * Programs do not use it.
 */
package sysvdev.codec;

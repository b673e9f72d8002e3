/**
 * MPI-1 for Java, with the classes and signatures of MPJ Express 0.44, and some later calls in
 * their spelling. Start at {@link mpi.MPI} and {@link mpi.Intracomm}.
 *
 * <p>A <em>value</em> is a primitive, null or a serializable object, of which the receiver gets a
 * copy. The calls on values find the length themselves, and return what they receive.
 *
 * <p>A <em>buffer</em> is an array that matches the datatype, an array of such arrays, which counts
 * as its rows end to end, or an NIO buffer, which is used from index 0 in its own byte order. An
 * <em>offset</em> counts <em>elements</em> of the buffer, and a <em>count</em> <em>items</em> of
 * the datatype. An item of {@link mpi.MPI#DOUBLE} is one element, and one of a derived {@link
 * mpi.Datatype} several.
 *
 * <p>Any thread may call. A call that fails throws {@link mpi.MPIException}.
 */
package mpi;

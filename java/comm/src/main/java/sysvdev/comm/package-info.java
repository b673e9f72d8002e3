/**
 * What MPI's calls mean, for every Java API: communicators, groups, topologies, datatypes, requests
 * and collectives. It is public for those APIs; programs have no use for it.
 *
 * <p>A buffer is an array or a {@code ByteBuffer}, an offset counts its elements, and a count items
 * of the datatype. A call that fails throws {@code MessagingException}, which the API turns into
 * its own exception as {@link sysvdev.comm.Errors} describes. Static state belongs to one rank:
 * under multicore each rank loads this package for itself.
 */
package sysvdev.comm;

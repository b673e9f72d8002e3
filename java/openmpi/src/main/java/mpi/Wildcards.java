package mpi;

import sysvdev.comm.Channel;
import sysvdev.comm.Counts;
import sysvdev.comm.Groups;
import sysvdev.engine.Endpoint;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** Translates the special ranks, tags and results, which have other values below this API. */
final class Wildcards {
  private Wildcards() {}

  static int rank(int rank) {
    return rank >= 0 ? rank : specialRank(rank);
  }

  private static int specialRank(int rank) {
    return switch (rank) {
      case MPI.ANY_SOURCE -> Endpoint.ANY;
      case MPI.PROC_NULL -> Channel.PROC_NULL;
      default -> throw new MessagingException(
          ErrorClass.RANK, "the rank is " + rank + "; pass a rank of 0 or more, or MPI.PROC_NULL");
    };
  }

  static int tag(int tag) {
    return tag >= 0 ? tag : specialTag(tag);
  }

  private static int specialTag(int tag) {
    if (tag != MPI.ANY_TAG) {
      throw new MessagingException(ErrorClass.TAG, "the tag is " + tag + "; pass 0 or more");
    }
    return Endpoint.ANY;
  }

  /** Translates a rank, a count or an index that a call gives. */
  static int result(int value) {
    return value == Channel.PROC_NULL
        ? MPI.PROC_NULL
        : value == Counts.UNDEFINED ? MPI.UNDEFINED : value;
  }

  static int comparison(int result) {
    return switch (result) {
      case Groups.IDENT -> MPI.IDENT;
      case Groups.CONGRUENT -> MPI.CONGRUENT;
      case Groups.SIMILAR -> MPI.SIMILAR;
      default -> MPI.UNEQUAL;
    };
  }
}

package mpjdev;

import java.util.UUID;
import mpjbuf.Type;

/** The fields of {@code mpi.Status}. */
public class Status {
  /** The sender's rank in the communicator. */
  public int source = -1;

  /** The message's tag. */
  public int tag;

  /** Which request of an array completed, after the Wait and Test calls for any or some. */
  public int index;

  /** The number of items of the receive's datatype; after a probe, of elements. */
  public int count;

  /** The message's length in bytes, or -1 if an int cannot hold it. */
  public int countInBytes;

  /** The number of elements in the message. */
  public int numEls;

  /** What the message is made of: {@link Type#UNDEFINED} if packed, and null if there is none. */
  public Type type;

  /** The sender's identity. */
  public UUID srcID;

  /** Creates a status that describes no message. */
  public Status() {}
}

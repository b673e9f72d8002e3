package sysvdev.comm;

/** When a send is complete. A ready send acts as a standard one. */
public enum SendMode {
  /** When its buffer may be reused. */
  STANDARD,
  /** When a receive has matched it. */
  SYNCHRONOUS,
  /** At once, if it fits the attached buffer. */
  BUFFERED
}

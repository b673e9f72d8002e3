package sysvdev.comm;

import java.util.UUID;
import sysvdev.engine.Element;

/** The status of a receive that this package makes for itself: the number of elements. */
final class ElementCount implements StatusFactory<Integer> {
  static final StatusFactory<Integer> FACTORY = new ElementCount();

  private ElementCount() {}

  @Override
  public Integer ofMessage(
      int source, UUID id, int tag, Element element, long bytes, long elements, int itemSize) {
    return Counts.orUndefined(elements);
  }

  @Override
  public Integer empty() {
    return 0;
  }

  @Override
  public Integer ofProcNull() {
    return 0;
  }

  @Override
  public Integer ofCancelled() {
    return 0;
  }
}

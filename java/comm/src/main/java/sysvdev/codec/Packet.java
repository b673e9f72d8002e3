package sysvdev.codec;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import sysvdev.engine.Element;
import sysvdev.engine.MessagingException;

/**
 * Packed data, and the type of each part of it where that is known. The data is what a plain
 * message would hold. In a message it is followed by a table: each section's code and end, as ints.
 */
public final class Packet {
  private static final int ENTRY_BYTES = 8;

  /** Codes are those of {@code mpjbuf.Type}: the elements up to OBJECT, then the same again. */
  private static final int ELEMENT_CODES = Element.OBJECT.ordinal() + 1;

  private final Bytes bytes;
  private final List<Section> sections = new ArrayList<>();
  private boolean sealed;

  /**
   * A run of elements of one type.
   *
   * @param code the type's code
   * @param start the index of its first byte
   * @param end the index after its last byte
   */
  public record Section(int code, int start, int end) {}

  /** Creates an empty packet. */
  public Packet() {
    bytes = new Bytes();
  }

  /** Takes over a message of the given element, whose table, if it is packed, has that length. */
  public Packet(byte[] message, Element element, int tableBytes) {
    int size = message.length - tableBytes;
    if (size < 0 || tableBytes < 0 || tableBytes % ENTRY_BYTES != 0) {
      throw damaged();
    }
    bytes = new Bytes(message, size);
    sealed = true;
    if (element != Element.PACKED) {
      sections.add(new Section(element.ordinal(), 0, size));
    }
    ByteBuffer table = Bytes.view(message, size, message.length);
    for (int start = 0; table.hasRemaining(); ) {
      Section section = new Section(table.getInt(), start, table.getInt());
      if (section.code < 0 || section.end < start || section.end > size) {
        throw damaged();
      }
      sections.add(section);
      start = section.end;
    }
  }

  private static MessagingException damaged() {
    return new MessagingException("the packed message is damaged");
  }

  /** Returns the element that a section's code stands for. */
  public static Element elementOf(int code) {
    return Format.ELEMENTS[code % ELEMENT_CODES];
  }

  /** Returns the data. After appending to it, call {@link #extend}. */
  public Bytes bytes() {
    return bytes;
  }

  /** Returns the sections in order. */
  public List<Section> sections() {
    return sections;
  }

  /** Tells whether writing has ended. */
  public boolean isSealed() {
    return sealed;
  }

  /** Ends writing. */
  public void seal() {
    sealed = true;
  }

  /** Starts a section after the data. */
  public void begin(int code) {
    sections.add(new Section(code, bytes.size(), bytes.size()));
  }

  /** Makes the last section end where the data does. */
  public void extend() {
    Section last = sections.remove(sections.size() - 1);
    sections.add(new Section(last.code, last.start, bytes.size()));
  }

  /** Drops the data from a position on, and resumes writing there. */
  public void truncate(int position) {
    sealed = false;
    bytes.resize(position);
    for (int i = sections.size() - 1; i >= 0 && sections.get(i).end > position; i--) {
      Section cut = sections.remove(i);
      if (cut.start < position) {
        sections.add(new Section(cut.code, cut.start, position));
      }
    }
    if (position == 0) {
      sections.clear();
    }
  }

  /** Throws if any of the given bytes are known to be of another element. */
  public void checkType(int from, long to, Element element) {
    int low = 0;
    for (int high = sections.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (sections.get(middle).end <= from) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    for (int i = low; from < to && i < sections.size() && sections.get(i).start < to; i++) {
      Section section = sections.get(i);
      Element packed = elementOf(section.code);
      if (packed != element && section.start < section.end) {
        throw new MessagingException(
            "the data at position " + Math.max(from, section.start) + " was packed as " + packed
                + ", not " + element + "; use the datatypes and the order in which it was packed");
      }
    }
  }

  /** Ends writing, appends the packet's message to a run, and returns the length of its table. */
  public int writeTo(Bytes out) {
    sealed = true;
    out.write(bytes.array(), 0, bytes.size());
    for (Section section : sections) {
      out.room(ENTRY_BYTES).putInt(section.code).putInt(section.end);
    }
    return sections.size() * ENTRY_BYTES;
  }
}

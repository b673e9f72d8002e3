package sysvdev.io;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import sysvdev.engine.LayoutIndex;

/**
 * Blocks in a window of a file, in the order of their data. They are kept as series of four ints:
 * start, length, repeat and a stride that is not negative.
 */
final class BlockList implements LayoutIndex.Visitor {
  static final int WORDS = 4;

  int[] words = new int[16 * WORDS];
  int used;

  /** Makes the list so many words long. */
  void resize(int length) {
    if (length > words.length) {
      words = Arrays.copyOf(words, Math.max(length, 2 * words.length));
    }
    used = length;
  }

  @Override
  public void series(long start, long length, long repeat, long stride) {
    int i = used;
    resize(i + WORDS);
    words[i] = (int) start;
    words[i + 1] = (int) length;
    words[i + 2] = (int) repeat;
    words[i + 3] = repeat == 1 ? 0 : (int) stride;
  }

  /** Returns the least start. */
  int low() {
    int low = Integer.MAX_VALUE;
    for (int i = 0; i < used; i += WORDS) {
      low = Math.min(low, words[i]);
    }
    return low;
  }

  /** Sets a bit for each byte of the blocks. Bit 0 stands for the byte at {@code low}. */
  void mark(BitSet bytes, int low) {
    for (int i = 0; i < used; i += WORDS) {
      int length = words[i + 1];
      int stride = words[i + 3];
      for (int left = words[i + 2], at = words[i] - low; left > 0; left--, at += stride) {
        bytes.set(at, at + length);
      }
    }
  }

  /** Copies between the packed data and an image of the window that begins at {@code low}. */
  void copy(ByteBuffer packed, ByteBuffer image, int low, boolean toImage) {
    int next = 0;
    for (int i = 0; i < used; i += WORDS) {
      int start = words[i] - low;
      int length = words[i + 1];
      int repeat = words[i + 2];
      if (toImage) {
        copy(packed, next, length, image, start, words[i + 3], length, repeat);
      } else {
        copy(image, start, words[i + 3], packed, next, length, length, repeat);
      }
      next += length * repeat;
    }
  }

  private static void copy(
      ByteBuffer from, int source, int sourceStride, ByteBuffer to, int target, int targetStride,
      int length, int repeat) {
    if (length == Long.BYTES) {
      for (int k = 0; k < repeat; k++) {
        to.putLong(target + k * targetStride, from.getLong(source + k * sourceStride));
      }
    } else if (length == Integer.BYTES) {
      for (int k = 0; k < repeat; k++) {
        to.putInt(target + k * targetStride, from.getInt(source + k * sourceStride));
      }
    } else {
      for (int k = 0; k < repeat; k++) {
        to.put(target + k * targetStride, from, source + k * sourceStride, length);
      }
    }
  }
}

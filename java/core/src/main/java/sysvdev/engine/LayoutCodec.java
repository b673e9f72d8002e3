package sysvdev.engine;

import static sysvdev.engine.Protocol.SERIES_LENGTH;
import static sysvdev.engine.Protocol.SERIES_REPEAT;
import static sysvdev.engine.Protocol.SERIES_START;
import static sysvdev.engine.Protocol.SERIES_STRIDE;
import static sysvdev.engine.Protocol.SERIES_WORDS;

import java.nio.LongBuffer;
import java.util.stream.LongStream;

/**
 * Describes an untyped layout to another rank: its extent, the number of its parts, each part, the
 * number of its series' words, and those words.
 */
public final class LayoutCodec {
  private static final long[] IN_A_ROW = {};

  private LayoutCodec() {}

  /** Returns no words at all if consecutive items form one block. */
  public static long[] encode(Layout layout) {
    if (!layout.isScattered) {
      return IN_A_ROW;
    }
    LongStream.Builder words = LongStream.builder();
    encode(layout, words);
    return words.build().toArray();
  }

  private static void encode(Layout layout, LongStream.Builder words) {
    words.add(layout.extent).add(layout.parts.length);
    for (Layout part : layout.parts) {
      encode(part, words);
    }
    words.add(layout.series.length);
    for (long word : layout.series) {
      words.add(word);
    }
  }

  /** Reads one layout from the buffer's position on. */
  public static Layout decode(LongBuffer words) {
    long extent = words.get();
    Layout[] parts = new Layout[(int) words.get()];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = decode(words);
    }
    Layout.Builder builder = new Layout.Builder(Element.BYTE);
    long[] series = new long[SERIES_WORDS];
    for (long left = words.get(); left > 0; left -= SERIES_WORDS) {
      words.get(series);
      int length = (int) series[SERIES_LENGTH];
      Layout block = length < 0
          ? parts[~length]
          : new Layout.Builder(Element.BYTE).add(Layout.UNTYPED, 0, length, 1).build(length);
      builder.add(block, series[SERIES_START], (int) series[SERIES_REPEAT], series[SERIES_STRIDE]);
    }
    return builder.build(extent);
  }
}

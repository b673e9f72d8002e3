package sysvdev.test.mpi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Result;

/** The examples give the right answers. The two that are timed run on MPJ Express too. */
class ExamplesTest {
  @Test
  void hello() {
    assertEquals(List.of("Hello from rank 0 of 2", "Hello from rank 1 of 2"),
        Job.of("Hello").run().assertSuccess().lines().stream().sorted().toList());
  }

  @Test
  void pi() {
    assertEquals(Math.PI, numberAfter("pi is about", Job.of("Pi").ranks(3).run()), 1e-11);
  }

  @ParameterizedTest
  @CsvSource({"BUNDLED, 3, 23", "BUNDLED, 4, 3", "MPJ_EXPRESS, 3, 23"})
  void heat(Front front, int ranks, int side, @TempDir Path folder) throws IOException {
    Path picture = folder.resolve("heat.png");
    Result result = Job.of("Heat").on(front).ranks(ranks).args(side, 200, picture).run();
    assertTrue(numberAfter("elapsed", result) > 0);

    double[][] plate = plateAfter(200, side);
    BufferedImage image = ImageIO.read(picture.toFile());
    assertEquals(List.of(side, side), List.of(image.getWidth(), image.getHeight()));
    double sum = 0;
    for (int y = 0; y < side; y++) {
      for (int x = 0; x < side; x++) {
        Color pixel = new Color(image.getRGB(x, y));
        float hue = Color.RGBtoHSB(pixel.getRed(), pixel.getGreen(), pixel.getBlue(), null)[0];
        assertEquals(plate[y + 1][x + 1], 1 - 1.5 * hue, 0.002, "pixel " + x + ", " + y);
        sum += plate[y + 1][x + 1];
      }
    }
    assertEquals(sum / side / side, numberAfter("mean temperature", result), 1e-12);
  }

  /** In exact arithmetic the method ends within as many steps as there are unknowns. */
  @ParameterizedTest
  @CsvSource({"BUNDLED, 3, 20", "BUNDLED, 5, 2", "MPJ_EXPRESS, 3, 20"})
  void conjugateGradient(Front front, int ranks, int side) {
    Result result = Job.of("ConjugateGradient").on(front).ranks(ranks).args(side, 9999).run();
    assertEquals(0, numberAfter("error", result), 1e-8);
    assertTrue(numberAfter("after", result) <= side * side, result::toString);
    assertTrue(numberAfter("elapsed", result) > 0);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void taskFarm(int ranks) {
    Job.of("TaskFarm").ranks(ranks).args(100_000).run()
        .assertSuccess().assertOut("9592 primes below 100000");
  }

  /** The coordinates are whole numbers, so their sums are exact in any order. */
  @Test
  void kmeans() {
    double[][] points = new double[4321][3];
    for (int i = 0; i < 3 * points.length; i++) {
      points[i / 3][i % 3] = new SplittableRandom(i).nextInt(100) + i / 3 % 5 * 80;
    }
    List<double[]> centres = Arrays.asList(points).subList(0, 4);
    int rounds = 1;
    for (; !Arrays.deepEquals(centres.toArray(), means(points, centres).toArray()); rounds++) {
      centres = means(points, centres);
    }
    List<String> expected = new ArrayList<>();
    centres.forEach(centre -> expected.add("centre " + Arrays.toString(centre)));
    expected.add("after " + rounds + " rounds");
    assertEquals(
        expected, Job.of("KMeans").ranks(3).args(points.length, 4).run().assertSuccess().lines());
  }

  @Test
  void checkpointRestartsOnAnotherRankCount(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("ring.bin");
    Job.of("Checkpoint").ranks(3).args(400, file).run().assertSuccess().assertOut("step 0 to 400");
    Job.of("Checkpoint").ranks(2).args(700, file).run().assertSuccess().assertOut("400 to 700");

    double[] ring = new double[1024];
    ring[0] = 1;
    for (int step = 0; step < 700; step++) {
      double[] old = ring.clone();
      Arrays.setAll(ring, i -> (old[(i + 1023) % 1024] + old[i] + old[(i + 1) % 1024]) / 3);
    }
    ByteBuffer expected = ByteBuffer.allocate(8 + 8 * ring.length).putLong(700);
    expected.asDoubleBuffer().put(ring);
    assertArrayEquals(expected.array(), Files.readAllBytes(file));
  }

  /** Returns the mean of the points that are nearest to each centre. */
  private static List<double[]> means(double[][] points, List<double[]> centres) {
    Map<double[], List<double[]>> groups = Arrays.stream(points).collect(Collectors.groupingBy(
        point -> Collections.min(centres, Comparator.comparingDouble(it -> distance(point, it)))));
    return centres.stream().map(groups::get)
        .map(group -> IntStream.range(0, 3)
            .mapToDouble(axis -> group.stream().mapToDouble(it -> it[axis]).sum() / group.size())
            .toArray())
        .toList();
  }

  private static double distance(double[] from, double[] to) {
    return IntStream.range(0, 3).mapToDouble(axis -> Math.pow(from[axis] - to[axis], 2)).sum();
  }

  private static double[][] plateAfter(int steps, int side) {
    double[][] plate = new double[side + 2][side + 2];
    for (int step = 0; step < steps; step++) {
      double[][] next = new double[side + 2][side + 2];
      for (int y = 1; y <= side; y++) {
        for (int x = 1; x <= side; x++) {
          double above = y == 1 ? 1 : plate[y - 1][x];
          next[y][x] = (above + plate[y + 1][x] + plate[y][x - 1] + plate[y][x + 1]) / 4;
        }
      }
      plate = next;
    }
    return plate;
  }

  private static double numberAfter(String label, Result result) {
    Matcher number = Pattern.compile(label + " (\\S+)").matcher(result.assertSuccess().out());
    assertTrue(number.find(), result::toString);
    return Double.parseDouble(number.group(1));
  }
}

/**
 * Turns objects and packed data into bytes and back, for the Java APIs.
 * Programs do not use it.
 */
package sysvdev.codec;

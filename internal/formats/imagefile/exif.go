package imagefile

import (
	"bytes"
	"encoding/binary"

	"github.com/eckart-go/eckart/internal/dataset/raster"
)

const exifPrefix = "Exif\x00\x00"

// piece returns up to size bytes of data from an offset, however wrong both are.
func piece(data []byte, offset, size int64) []byte {
	offset = min(max(offset, 0), int64(len(data)))
	return data[offset:min(offset+max(size, 0), int64(len(data)))]
}

// exif returns the TIFF structure that holds a file's Exif tags, or nil.
func exif(format string, file []byte) []byte {
	const all = 1 << 40
	switch format {
	case "tiff":
		return file
	case "jpeg": // segments of 0xff, a marker, and a length that counts itself
		const app1, startOfScan = 0xe1, 0xda
		for rest := piece(file, 2, all); len(rest) >= 4 && rest[1] != startOfScan; {
			if rest[0] != 0xff || rest[1] == 0xff || rest[1] == 0 { // padding
				rest = rest[1:]
				continue
			}
			size := int64(binary.BigEndian.Uint16(rest[2:]))
			if tags, ok := bytes.CutPrefix(piece(rest, 4, size-2), []byte(exifPrefix)); ok && rest[1] == app1 {
				return tags
			}
			rest = piece(rest, 2+size, all)
		}
	case "png": // chunks of a length, a type, the data and a checksum
		for rest := piece(file, 8, all); len(rest) >= 8; {
			size := int64(binary.BigEndian.Uint32(rest))
			if string(rest[4:8]) == "eXIf" {
				return bytes.TrimPrefix(piece(rest, 8, size), []byte(exifPrefix))
			}
			rest = piece(rest, 12+size, all)
		}
	case "webp": // chunks of a type, a length, and the data padded to an even size
		for rest := piece(file, 12, all); len(rest) >= 8; {
			size := int64(binary.LittleEndian.Uint32(rest[4:]))
			if string(rest[:4]) == "EXIF" {
				return bytes.TrimPrefix(piece(rest, 8, size), []byte(exifPrefix))
			}
			rest = piece(rest, 8+size+size%2, all)
		}
	}
	return nil
}

// orientationOf returns a file's Exif orientation. Like a viewer, it takes a
// missing or damaged one for 1, upright.
func orientationOf(format string, file []byte) int {
	return firstDirectory(exif(format, file)).number(0x0112, 1)
}

// orient returns a picture as it is meant to be seen. Orientations 2 to 4 are
// the mirror image, the half turn and upside down; 5 to 8 are 1 to 4 transposed.
func orient(r *raster.Raster, orientation int) *raster.Raster {
	if orientation < 2 || orientation > 8 {
		return r
	}
	turned := &raster.Raster{Layout: r.Layout}
	if orientation > 4 {
		turned.Width, turned.Height = r.Height, r.Width
	}
	flips := (orientation - 1) % 4
	move := func(samples []uint16, each int) []uint16 {
		moved := make([]uint16, 0, len(samples))
		for y := range turned.Height {
			for x := range turned.Width {
				across, down := x, y
				if flips == 1 || flips == 2 {
					across = turned.Width - 1 - x
				}
				if flips >= 2 {
					down = turned.Height - 1 - y
				}
				if orientation > 4 {
					across, down = down, across
				}
				moved = append(moved, samples[(down*r.Width+across)*each:][:each]...)
			}
		}
		return moved
	}
	if turned.Colour = move(r.Colour, r.Channels); r.Alpha != nil {
		turned.Alpha = move(r.Alpha, 1)
	}
	return turned
}

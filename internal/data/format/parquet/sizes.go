package parquet

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/assay/assay/internal/data/source"
)

// checkExpansion adds up what every page says that it holds. The library makes room for
// that before it reads the page, whatever the file's footer says.
func checkExpansion(file *parquet.File, content io.ReaderAt) error {
	var expanded int64
	reader := bufio.NewReaderSize(nil, 512)
	for _, group := range file.Metadata().RowGroups {
		for i := range group.Columns {
			column := &group.Columns[i].MetaData
			start := column.DataPageOffset
			if column.DictionaryPageOffset != 0 {
				start = column.DictionaryPageOffset
			}
			end := min(start+column.TotalCompressedSize, file.Size())
			for column.NumValues > 0 && start < end {
				stored, claimed, err := pageSizes(reader, io.NewSectionReader(content, start, end-start), column.Codec)
				if err != nil {
					return damaged(err)
				}
				start += stored
				expanded += claimed
				if err := source.CheckExpansion(file.Size(), expanded); err != nil {
					return fmt.Errorf("%w; if it is sound, save it as JSON Lines", err)
				}
			}
		}
	}
	return nil
}

// pageSizes reads the first of the pages. It returns the bytes that it takes in the file, and the most that it claims in memory.
func pageSizes(reader *bufio.Reader, pages *io.SectionReader, codec format.CompressionCodec) (stored, claimed int64, err error) {
	reader.Reset(pages)
	var header format.PageHeader
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(reader)).Decode(&header); err != nil {
		return 0, 0, err
	}
	read, _ := pages.Seek(0, io.SeekCurrent) // a seek of nothing cannot fail
	body := read - int64(reader.Buffered())
	stored = body + int64(header.CompressedPageSize)
	if header.CompressedPageSize < 0 || stored > pages.Size() {
		return 0, 0, fmt.Errorf("a page of %d bytes does not fit its column", header.CompressedPageSize)
	}
	// Values count as well as bytes, since a run of equal values takes no room at all.
	const valueBytes = 8
	values := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues)
	claimed = max(int64(header.UncompressedPageSize), int64(values)*valueBytes)

	if v2 := header.DataPageHeaderV2; v2.Valid {
		if v2.V.IsCompressed.Valid && !v2.V.IsCompressed.V {
			return stored, claimed, nil
		}
		body += int64(v2.V.RepetitionLevelsByteLength) + int64(v2.V.DefinitionLevelsByteLength)
	}
	var head [zstd.HeaderMaxSize]byte
	n, _ := io.NewSectionReader(pages, body, max(stored-body, 0)).ReadAt(head[:], 0) // a page may be shorter
	return stored, max(claimed, claimOfCodec(codec, head[:n])), nil
}

// claimOfCodec returns the size that compressed data gives for itself, for the codecs that make room for it at once.
func claimOfCodec(codec format.CompressionCodec, head []byte) int64 {
	var size uint64
	var frame zstd.Header
	switch {
	case codec == format.Snappy:
		size, _ = binary.Uvarint(head)
	case codec == format.Zstd && frame.Decode(head) == nil:
		size = frame.FrameContentSize
	}
	return int64(min(size, math.MaxInt64/2))
}
